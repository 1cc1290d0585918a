# Fills an empty Redmine with three projects, their members and their issues. Run by `rails runner`.
ActiveRecord::Tasks::DatabaseTasks.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('en')
Setting.login_required = '1'
Setting.notified_events = []
ActionMailer::Base.perform_deliveries = false

admin = User.find_by_login('admin')
admin.password = ENV.fetch('ADMIN_PASSWORD')
admin.must_change_passwd = false
admin.save!
User.current = admin

people = [%w[ada Ada Lovelace], %w[zoe Zoë Müller], %w[ming 明 李], %w[sean Seán O'Neil]].map do |login, first, last|
  User.create!(login: login, firstname: first, lastname: last, mail: "#{login}@example.org")
end

verbs = ['Repair', 'Check', 'Replace', 'Translate', 'Order']
things = ['the gate', 'café sign', '货架', 'labels & tags', 'the "new" lamp', 'door', 'the map']
statuses = ['New', 'In Progress', 'New', 'Feedback', 'New', 'In Progress', 'New', 'New', 'Resolved']
{ 'Website' => 30, 'Warehouse' => 58, 'Shop' => 9 }.each do |name, count|
  project = Project.create!(name: name, identifier: name.downcase)
  people.each { |person| Member.create!(project: project, user: person, roles: [Role.find_by_name('Developer')]) }
  count.times do |number|
    issue = Issue.create!(
      project: project,
      author: admin,
      tracker: Tracker.sorted[number % 3],
      subject: "#{verbs[number % 5]} #{things[number % 7]} in #{name} #{('A'..'Z').to_a[number / 35]}",
      priority: IssuePriority.active[number % 4],
      assigned_to: people[number % 5]
    )
    issue.update_column(:status_id, IssueStatus.find_by_name(statuses[number % 9]).id)
  end
end
